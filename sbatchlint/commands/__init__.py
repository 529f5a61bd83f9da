"""What a command does with its words, by one table of signatures and one guesser."""
