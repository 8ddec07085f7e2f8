"""What an index can rank: passages by our weights, or whole articles by DrQA's."""

SCHEMES = ("passages", "paper")
