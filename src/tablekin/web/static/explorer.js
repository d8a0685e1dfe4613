// Every page works without this script. It adds embedded sections, live progress and dropping a file.
"use strict";

const each = (selector, act) => document.querySelectorAll(selector).forEach(act);

function element(tag, text, onClick) {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  if (onClick) made.addEventListener("click", onClick);
  return made;
}

function offerRetry(place, reason, retry) {
  const line = element("p", `${reason} `);
  const hadFocus = place.contains(document.activeElement) || document.activeElement === document.body;
  line.append(element("button", "Start again", retry));
  place.replaceChildren(line);
  if (hadFocus) line.lastChild.focus({ preventScroll: true });
}

// The server holds each request for a moment, so no timer is needed; a hidden tab would slow one down.
async function follow(form, finish, retry) {
  const [bar, line, place] = [form.querySelector("progress"), form.querySelector("p"), form.parentElement];
  let isStopped = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    isStopped = true;
    fetch(`${form.dataset.job}/stop.json`, { method: "POST" }).finally(() => offerRetry(place, "Stopped.", retry));
  });
  try {
    for (;;) {
      const job = await (await fetch(`${form.dataset.job}.json`)).json();
      if (isStopped) return;
      if (job.state === "stopped") return offerRetry(place, "Stopped.", retry);
      if (job.state !== "running") return finish();
      const isCounted = job.done < job.total;
      const count = isCounted ? `: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}` : "";
      line.textContent = `${job.step || job.label}${count} · ${Math.round(job.seconds)} s`;
      if (isCounted) Object.assign(bar, { max: job.total, value: job.done });
      else bar.removeAttribute("value");
    }
  } catch {
    offerRetry(place, "The explorer does not answer.", retry);
  }
}

async function embed(place) {
  const again = () => embed(place);
  place.setAttribute("aria-busy", "true");
  try {
    const text = await (await fetch(place.dataset.embed)).text();
    place.replaceChildren(...new DOMParser().parseFromString(text, "text/html").querySelector("[data-part]").childNodes);
    const waiting = place.querySelector("[data-job]");
    if (waiting) follow(waiting, again, again);
  } catch {
    offerRetry(place, "The explorer does not answer.", again);
  }
  place.removeAttribute("aria-busy");
}

function acceptDrops(form) {
  const [input, status] = [form.elements.file, form.querySelector("[role=status]")];
  const send = () => {
    const [file] = input.files;
    if (!file) return;
    const most = Number(form.dataset.mostBytes);
    status.textContent = file.size > most ? `That file is larger than ${most / 1e6} MB.` : `Uploading ${file.name}…`;
    if (file.size > most) input.value = "";
    else form.submit();
  };
  form.querySelector("button").hidden = true;
  input.addEventListener("change", send);
  addEventListener("pageshow", () => (status.textContent = input.value = ""));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      input.files = event.dataTransfer.files;
      send();
    });
  }
}

function logIn(form) {
  if (location.hash.length < 2) return;
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  form.submit();
}

const reload = () => location.reload();
const refresh = () => document.querySelector("footer form").submit();
each("[data-job]", (form) => follow(form, reload, "isRefresh" in form.dataset ? refresh : reload));
each("[data-embed]", embed);
each(".drop", acceptDrops);
each("#login", (form) => {
  logIn(form);
  addEventListener("hashchange", () => logIn(form));
});
each("[data-back]", (button) => {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
});
each("[data-clear]", (button) => {
  button.hidden = false;
  button.addEventListener("click", () => each(".sources input", (box) => (box.checked = false)));
});
each("[data-raise]", (button) => {
  button.hidden = false;
  // The row above moves down, so that this button keeps the focus.
  button.addEventListener("click", () => {
    const row = button.closest("li");
    if (row.previousElementSibling) row.after(row.previousElementSibling);
  });
});
// Empty fields would only lengthen an address that may be shared.
each("form:not([method])", (form) =>
  form.addEventListener("formdata", ({ formData }) => {
    const filled = [...formData].filter(([, value]) => value !== "");
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of filled) formData.append(name, value);
  }),
);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  document.getElementById("find")?.focus();
});
