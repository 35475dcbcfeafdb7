"""The plan language: plans and conditions as frozen data, with their parser and printer."""
