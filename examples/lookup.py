"""A lookup window: python lookup.py INDEX_OR_BUNDLE"""

import sys
import tkinter as tk

import edgeqa


def look_up(event: tk.Event) -> None:
    try:
        answers = library.ask(question.get(), top_k=1)
        window.title(answers[0].text if answers else "No answer found")
    except edgeqa.InputError as error:
        answers = []
        window.title(str(error))
    passage.delete("1.0", "end")
    for found in answers:
        before, after = found.passage[: found.start], found.passage[found.end :]
        passage.insert("end", before, (), found.text, "answer", f"{after}\n\n{found.title} {found.location}")


with edgeqa.open(sys.argv[1]) as library:
    window = tk.Tk()
    window.title("Lookup")
    question = tk.Entry(window, font=("TkDefaultFont", 14))
    question.pack(fill="x")
    question.bind("<Return>", look_up)
    question.focus_force()
    passage = tk.Text(window, wrap="word", height=12)
    passage.tag_configure("answer", background="gold", foreground="black")
    passage.pack(fill="both", expand=True)
    window.mainloop()
