"""What the rules on runs share: their kind, their wording and their fixes."""
