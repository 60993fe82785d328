// Conveniences for the editor of rules, which works without them.

/**
 * Selects a line, and brings it into view.
 * @param {HTMLTextAreaElement} editor
 * @param {number} number counted from 1
 */
function selectLine(editor, number) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  editor.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  editor.scrollTop = (editor.scrollHeight * number) / lines.length - editor.clientHeight / 2;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} editor
 */
function enhance(form, editor) {
  const place = form.querySelector("[data-line]");
  const showLine = () => place?.replaceChildren(`line ${editor.value.slice(0, editor.selectionStart).split("\n").length}`);
  for (const event of ["keyup", "click", "select"]) editor.addEventListener(event, showLine);

  // A check loads the page again, which must not lose the reader's place.
  const memory = `tacit-rules ${location.pathname}`;
  const faulty = form.querySelector("#text-notes .error")?.textContent?.match(/line (\d+)/);
  if (faulty) selectLine(editor, Number(faulty[1]));
  else if ("unsaved" in form.dataset) editor.scrollTop = Number(sessionStorage.getItem(memory));

  editor.addEventListener("input", () => (form.dataset.unsaved = ""));
  form.addEventListener("submit", () => {
    delete form.dataset.unsaved;
    sessionStorage.setItem(memory, String(editor.scrollTop));
  });
  addEventListener("beforeunload", (event) => "unsaved" in form.dataset && event.preventDefault());
}

const editor = document.querySelector(".rule-editor textarea");
if (editor instanceof HTMLTextAreaElement && editor.form) enhance(editor.form, editor);
