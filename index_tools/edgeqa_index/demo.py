"""The small library that `edgeqa demo` indexes, and what it asks."""

from pathlib import Path

DEMO_FOLDER = Path(__file__).parent / "articles"
DEMO_QUESTIONS = (
    "Who discovered penicillin?",
    "How long is the Suez Canal?",
    "when was voyager 1 launched",
    "What do honey bees use to tell each other where food is?",
    "Who won the 1998 World Cup?",
)
