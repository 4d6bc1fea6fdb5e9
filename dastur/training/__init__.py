"""Training and scoring models: datasets, augmentation, trainers, export and recipes."""
