"""What a stored run is asked, in the same way when it is made and when it is tested."""

from contextlib import contextmanager
from unittest import mock

QUESTIONS = [
    {"question": "The shipment will ___ on Monday.", "options": ["arrive", "arrival", "arrived", "arriving"]},
    {"question": "Please reply ___ Friday.", "options": ["by", "at", "among", "in spite of"]},
    {"question": "___ it rained, the fair was held outdoors.", "options": ["Although", "Despite", "Unless"]},
    {"question": "Ms. Ito's team worked very ___.", "options": ["care", "careful", "carefully", "cared"]},
]
ITEMS = [
    {"sentence": "We walked back to the house.", "token": "house"},
    {"sentence": "The council lacked a quorum, so the vote was put off.", "token": "quorum"},
    {"sentence": "Enzymes speed up a chemical reaction.", "token": "chemical reaction"},
    {"token": "laconic"},
    {"token": "bus stop"},
]


@contextmanager
def in_float32():
    """The tools choose their own device and precision, so show them a machine with no GPU and no bf16."""
    with (
        mock.patch("torch.cuda.is_available", return_value=False),
        mock.patch("torch.cpu.get_capabilities", return_value={}),
    ):
        yield


def answers(task, model):
    """For each question its options' probabilities, or for each item its prediction and any interval."""
    # Imported here, since the build first puts another commit's code on the path.
    import lcp
    import toeic

    with in_float32():
        if task == "toeic":
            return [list(solution.probabilities) for solution in toeic.Solver.load(model).solve(QUESTIONS)]
        estimates = lcp.Predictor.load(model).estimate(ITEMS)
        return [[value for value in estimate if value is not None] for estimate in estimates]
