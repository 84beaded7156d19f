"""The real data sets: found in the data folder, or downloaded from pinned addresses."""

import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from wordlab.core.atomic import atomic_path, remove_unfinished
from wordlab.core.cache import cache_folder
from wordlab.errors import WordLabError
from wordlab.io.download import download


@dataclass(frozen=True)
class DataFile:
    sha256: str
    urls: tuple[str, ...]  # tried in order


def hub_tables(repository: str) -> list[Path]:
    """The Parquet files of a data set on the model hub."""
    import huggingface_hub

    try:
        folder = huggingface_hub.snapshot_download(
            repository, repo_type="dataset", allow_patterns="*.parquet"
        )
    except (OSError, ValueError) as error:
        raise WordLabError(
            f"Cannot download the data set {repository}: check its name and the connection, "
            f"or give its Parquet files as the corpus. ({error})"
        ) from error
    files = sorted(Path(folder).rglob("*.parquet"))
    if not files:
        raise WordLabError(f"The data set {repository} has no Parquet files. Download it and give its files.")
    return files


def _github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


_COMPLEX_HASHES = {
    "train/lcp_single_train.tsv": "12142b2653edfbedf27452e9b0e9d14d2808a90950319a013b91245d567379e0",
    "train/lcp_multi_train.tsv": "8bd1e51343ac36e975deed6ee45926d0fd91a3fe2dd0f94cc37272b69441b2df",
    "trial/lcp_single_trial.tsv": "67bb6ef05cb1a690eb78a948592ef8693fbf8f5db451762522ecb02e8e47d9ab",
    "trial/lcp_multi_trial.tsv": "7ebaa82428381458c7e0abcd4c712099ccd435b1c4393c623e7b02bc308810a8",
    "test-labels/lcp_single_test.tsv": "846ef133c72cfa0547a285dc9060e74e87a8e9ad3a0de149e2cf680c12f611ed",
    "test-labels/lcp_multi_test.tsv": "59669b0a546f2bd4cb7b23271e4c8d555e24c862948aae76aaa7b957db736372",
}

_NON_COMMERCIAL_NORMS = {
    # Kuperman et al. (2012), CC BY-NC-ND 3.0.
    "AoA_ratings_Kuperman_et_al_BRM.xlsx": (
        "b392fed09b4d8f4431ef7d6771a417acf3396c7e1db981d54503620bd9611832",
        "liangyugan/Psycholinguistic-EDA",
        "0ebf479287919bbc66039758a7a30664d80b495f",
        "",
    ),
    # Brysbaert et al. (2014), CC BY-NC-ND 3.0.
    "Concreteness_ratings_Brysbaert_et_al_BRM.txt": (
        "0b4082dbd38585b0ee1fd258145b7a50592f8d0d98e5fc6b6844ceef3cd8ecc8",
        "ArtsEngine/concreteness",
        "0e52728a0c419c7755924b6c8b9d467b3c01720b",
        "",
    ),
    # Brysbaert and New (2009), CC BY-NC-ND 3.0.
    "SUBTLEXus74286wordstextversion.txt": (
        "246f2b51da18f37c2f1a0a2f5d612d75d4e768082977723f772af9be418a1282",
        "polklabs/cryptogram-solver",
        "5bf17858c9b605e4d139b5d1c48533df448f054d",
        "",
    ),
    # Brysbaert et al. (2019), CC BY-NC-SA 4.0.
    "English_Word_Prevalences.csv": (
        "746f5f1fd7bc9912665102437ba1a2680dcc6637a402567eb2c8106730972f39",
        "novedevo/lose_at_hangman_rs",
        "4b29e2568c39e814fa8600ff3ff85175ba914c2f",
        "data/",
    ),
}

DATA_FILES: dict[str, DataFile] = {
    # Kaggle's tientd95/toeic-test, which needs a login there.
    "toeic/toeic_test.json": DataFile(
        "f2fa98ab83198efe13d092f1909f546285b5e9d2ededabf3e1fdd70b777c55d5",
        (
            _github("tranvien98/fill_toeic", "e51eba0de114c534043cf788efd6ec42188e4008", "data.json"),
            _github(
                "mangotoeic/mangotoeic-be",
                "2cc12724e889f0ff0830be6425359eebde7704ee",
                "mangotoeic/resource/data/toeic_test.json",
            ),
        ),
    ),
    # CompLex (Shardlow et al. 2020), CC BY 4.0.
    **{
        f"complex/{path}": DataFile(
            sha256, (_github("MMU-TDMLab/CompLex", "4b31c2bd34da4c1265f9db3d727d95ee23099f14", path),)
        )
        for path, sha256 in _COMPLEX_HASHES.items()
    },
    # The CEFR-J Wordlist (free with citation) and the Octanove Vocabulary Profile (CC BY-SA 4.0).
    **{
        f"lexicons/{name}": DataFile(
            sha256,
            (_github("openlanguageprofiles/olp-en-cefrj", "d4e45b75b38f27b30dfc5c44d8c571aec7e7092f", name),),
        )
        for name, sha256 in {
            "cefrj-vocabulary-profile-1.5.csv": (
                "b0dd3c635f1c9a4fdf1490c7e5b7c48e8bbe55b652ad0c9860a95f98e10ae498"
            ),
            "octanove-vocabulary-profile-c1c2-1.0.csv": (
                "18c33a407f2f89f7b8de9671c6d45fe3ea0bce45e7d2d7dcaab48d73e0f7b380"
            ),
        }.items()
    },
    # The Glasgow Norms (Scott et al. 2019), CC BY 4.0.
    "lexicons/glasgow_norms.csv": DataFile(
        "1f04f1b521e36927a7f77760d813f5d6ac5b6a432dfc6f8b996ab4ba308d01ba",
        (
            _github(
                "bodowinter/size_sound_symbolism",
                "f87b8d08aead13a106d8e0c351f6714315203a3d",
                "data/glasgow_norms.csv",
            ),
        ),
    ),
    # Norms for non-commercial use, which only a member with norms=true reads.
    **{
        f"lexicons/{name}": DataFile(sha256, (_github(repository, commit, folder + name),))
        for name, (sha256, repository, commit, folder) in _NON_COMMERCIAL_NORMS.items()
    },
    # Mozilla Common Voice's English sentences, CC0.
    "corpus/common_voice.txt": DataFile(
        "130f0440e728a18054305e71f8c7cd63a233df811e6b4965a5700dbb34eb18e2",
        (
            _github(
                "skanderbenalaya/common-voice",
                "26249db69c2db684e9629e61ef8d5dc353df11f5",
                "server/data/en/sentence-collector.txt",
            ),
        ),
    ),
}


def data_folder() -> Path:
    return Path(os.environ.get("WORDLAB_DATA") or user_cache_path("wordlab") / "data").expanduser()


def data_file(name: str) -> Path:
    """Return the file `name` of the data folder, downloading it if it is missing.

    A file that is already there is used as it is. If the folder is read-only, the download goes to the cache.
    """
    home, spare = data_folder() / name, cache_folder() / "data" / name
    if home.is_file():
        return home
    if name not in DATA_FILES:
        raise WordLabError(
            f"{home} does not exist, and {name} is not one of the files that WordLab can download. "
            "Put it there, or set WORDLAB_DATA to the folder that holds it."
        )
    if spare.is_file():
        return spare
    target = home if _can_create(home) else spare
    try:
        _download_once(DATA_FILES[name], target)
    except OSError as error:
        raise WordLabError(
            f"Could not download {name}:\n{error}\n"
            f"Get {DATA_FILES[name].urls[0]} another way and save it as {home}, "
            "or set WORDLAB_DATA to a folder that has it."
        ) from error
    return target


def _can_create(path: Path) -> bool:
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    return os.access(nearest, os.W_OK | os.X_OK)


def _download_once(source: DataFile, target: Path) -> None:
    # A folder for each file, so that clearing up after a killed download never touches another one.
    workspace = target.with_name(f".{target.name}.download")
    workspace.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace / "lock"):
        if target.is_file():
            return
        remove_unfinished(workspace)
        checked = workspace / "checked"
        with atomic_path(checked) as staged:
            download(source.urls, staged, source.sha256)
        checked.replace(target)
