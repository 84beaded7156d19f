"""What the tasks' exports share: folders that transformers loads, their check, and the model card."""
