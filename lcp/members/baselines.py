"""Table 1's SVM and random forest. The paper names no features: these are TF-IDF of the target's letters."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVR

from lcp.datamodule import RatedWords
from lcp.item import Item
from lcp.members.base import Member, Predict
from lcp.regression.kernel import Kernel
from lcp.regression.trees import Trees
from wordlab.core.atomic import read_json, write_json
from wordlab.core.checks import Checked, Count, Positive
from wordlab.runs.context import RunContext
from wordlab.runs.job import Label
from wordlab.training.settings import Runtime

_CHUNK = 1024  # items whose features are dense at once


class _TfidfMember(Member, Checked):
    """Fitted by scikit-learn, and saved as plain arrays."""

    name: ClassVar[str]
    arrays: ClassVar[type[Kernel] | type[Trees]]
    features: int  # the commonest runs of one to three characters

    @abstractmethod
    def regress(self, features: Any, labels: np.ndarray, seed: int) -> Kernel | Trees: ...

    def fit(self, data: RatedWords, context: RunContext, folder: Path) -> dict[str, Any]:
        items = data.splits.train
        tfidf = _vectorizer(max_features=self.features)
        features = tfidf.fit_transform([item.token for item in items])
        regressor = self.regress(features, np.array([item.complexity for item in items]), context.seed)
        write_json(folder / "features.json", tfidf.get_feature_names_out().tolist())
        np.savez_compressed(folder / "arrays.npz", idf=tfidf.idf_, **asdict(regressor))
        return {"examples": len(items)}

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Predict:
        with np.load(folder / "arrays.npz", allow_pickle=False) as saved:
            arrays = dict(saved)
        tfidf = _vectorizer(vocabulary=read_json(folder / "features.json"))
        tfidf.idf_ = arrays.pop("idf")
        regressor = cls.arrays(**arrays)

        def predict(items: Sequence[Item]) -> np.ndarray:
            features = tfidf.transform([item.token for item in items])
            chunks = (features[start : start + _CHUNK].toarray() for start in range(0, len(items), _CHUNK))
            return np.concatenate([regressor.predict(chunk) for chunk in chunks])

        return predict

    def labels(self) -> dict[str, Label]:
        return {"model": self.name, "input": "token"}


@dataclass(frozen=True)
class SvmMember(_TfidfMember):
    features: Count = 3000
    c: Positive = 1.0
    epsilon: Positive = 0.1
    gamma: Positive = 1.0  # what scikit-learn's "scale" comes to, nearly, for rows of unit length

    name = "svm"
    arrays = Kernel

    def regress(self, features: Any, labels: np.ndarray, seed: int) -> Kernel:
        svm = SVR(C=self.c, epsilon=self.epsilon, gamma=self.gamma).fit(features, labels)
        landmarks, weights = features[svm.support_].toarray(), svm.dual_coef_.toarray()[0]
        return Kernel(weights, svm.intercept_[0], landmarks, np.array(self.gamma))


@dataclass(frozen=True)
class ForestMember(_TfidfMember):
    features: Count = 3000
    trees: Count = 100

    name = "random_forest"
    arrays = Trees

    def regress(self, features: Any, labels: np.ndarray, seed: int) -> Trees:
        forest = RandomForestRegressor(self.trees, max_features="sqrt", random_state=seed)
        return Trees.flatten(forest.fit(features, labels).estimators_, 1 / self.trees, intercept=0.0)


def _vectorizer(**settings: Any) -> TfidfVectorizer:
    # Trees compare features in float32.
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), dtype=np.float32, **settings)
