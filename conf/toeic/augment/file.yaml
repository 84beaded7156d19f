# Ready-made questions: augment=file augment.path=questions.jsonl
path: ???  # a file of questions
size: null  # or the first so many
