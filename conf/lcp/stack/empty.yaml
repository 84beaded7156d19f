# A stack to fill: stack=empty +member@stack.members.trees=trees +member@stack.members.token=token
folds: 5  # of the cross-validation
coverage: 0.9  # of the prediction intervals
test: true  # false leaves the test sets unscored, for use while choosing
members: {}  # each member by its name
