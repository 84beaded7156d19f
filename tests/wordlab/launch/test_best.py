from tests.reports import ask, command
from wordlab.launch.outcomes import summarise
from wordlab.launch.point import Point, Work, label
from wordlab.runs.runner import Runner


def last_lines(task, root, capsys, scores):
    points = []
    for number, (words, score) in enumerate(scores.items()):
        ask(task, root, *words.split(), score=score)
        work = Work.of(command(task, "experiment=sample", *words.split())[0], Runner(root))
        points.append(Point(number, words.split(), root, work, reused=True))
    label(points)
    assert summarise(points) == 0
    return capsys.readouterr().out.partition("reused.\n")[2].strip().splitlines(), points


def test_a_sweep_ends_with_its_best_run_and_how_to_use_it(tmp_path, capsys):
    scores = {"augment=none": 0.6, "finetune.epochs=0": 0.8, "data.drop_repeats=false": 0.7}
    lines, points = last_lines("toeic", tmp_path, capsys, scores)
    assert lines == [
        "Best on validation: #1 finetune.epochs=0, with 0.8000.",
        f"  Use it:   toeic solve FILE --model {points[1].work.folder.path}",
        f"  Share it: wordlab export {points[1].work.folder.path} -o FOLDER",
    ]


def test_scores_on_different_validation_data_are_not_ranked_together(tmp_path, capsys):
    scores = {"member=svm": 0.6, "stack=quick stack.folds=2": 0.9, "token_weight=0.5": 0.7}
    lines, _ = last_lines("lcp", tmp_path, capsys, scores)
    assert "2 different sets of validation data" in lines[0] and "lcp predict FILE --model" in lines[-2]
    assert [line.partition(" on validation: ")[::2] for line in lines if line.startswith("Best")] == [
        ("Best of #0, #2", "#2 token_weight=0.5, with 0.7000."),
        ("Best of #1", "#1 stack=quick stack.folds=2, with 0.9000."),
    ]
