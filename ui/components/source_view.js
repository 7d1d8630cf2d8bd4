/**
 * @typedef {{html: string, picture: string, boxes: number[][], label: string, id: string}} Source
 * `html` comes from the app's own renderer, which escapes a document's text.
 */

/**
 * Shows a document, and scrolls to its highlighted passage.
 * @param {{data: Source, parentElement: HTMLElement}} component
 */
export default function ({ data, parentElement }) {
  const frame = parentElement.querySelector(".source") ?? parentElement.appendChild(document.createElement("div"));
  if (frame.dataset.id === data.id) return;
  Object.assign(frame, { className: "source prose", tabIndex: 0, role: "region", ariaLabel: data.label });
  frame.dataset.id = data.id;
  const reveal = () => {
    const mark = frame.querySelector("mark.quote");
    const top = mark ? mark.getBoundingClientRect().top - frame.getBoundingClientRect().top + frame.scrollTop : 0;
    frame.scrollTop = top - frame.clientHeight / 3;
  };
  if (data.picture) {
    const sheet = Object.assign(document.createElement("div"), { className: "sheet" });
    sheet.append(
      Object.assign(new Image(), { src: `data:image/png;base64,${data.picture}`, alt: data.label, onload: reveal }),
    );
    for (const box of data.boxes) {
      const [left, top, width, height] = box.map((share) => `${100 * share}%`);
      const mark = sheet.appendChild(Object.assign(document.createElement("mark"), { className: "quote" }));
      Object.assign(mark.style, { left, top, width, height });
    }
    frame.replaceChildren(sheet);
  } else {
    frame.innerHTML = data.html;
    requestAnimationFrame(reveal);
  }
}
