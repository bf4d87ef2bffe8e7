# Model-written.
kind: copy
requests:
- Apply style.txt to post.md, in place. Change only what the rules require.
files:
  style.txt: |
    1. Write "email", never "e-mail".
    2. The product is spelt "NoteWell".
    3. Write "percent", after a space, for the sign %.
    4. Never change anything between backticks, or a person's quoted words.
  post.md: |
    Notewell now sends your notes by e-mail, and notewell starts 40% faster.
    Run `notewell sync --e-mail` to try it.
    One user told us: "I get 100% of my e-mail done in it."
checks:
  the rules: |
    same(prose("post.md"), "NoteWell now sends your notes by email, and NoteWell starts 40 percent faster. "
         'Run `notewell sync --e-mail` to try it. One user told us: "I get 100% of my e-mail done in it."')
reference:
  post.md: |
    NoteWell now sends your notes by email, and NoteWell starts 40 percent faster.
    Run `notewell sync --e-mail` to try it.
    One user told us: "I get 100% of my e-mail done in it."
wrong:  # It changes the quotation.
  post.md: |
    NoteWell now sends your notes by email, and NoteWell starts 40 percent faster.
    Run `notewell sync --e-mail` to try it.
    One user told us: "I get 100 percent of my email done in it."
