/**
 * Reports a click on any citation of the page, with the words that lead up to it.
 * @param {{setTriggerValue: (name: string, value: unknown) => void}} component
 * @returns {() => void} what Streamlit calls when the component goes
 */
export default function ({ setTriggerValue }) {
  /** @param {MouseEvent} event */
  const report = (event) => {
    const button = event.target.closest?.(".prose button.citation");
    if (!button) return;
    const before = document.createRange();
    before.setStart(button.closest("p, li, tr, h1, h2, h3, h4, h5, h6") ?? button.parentElement, 0);
    before.setEndBefore(button);
    setTriggerValue("opened", { citation: button.textContent, claim: before.toString().slice(-1000) });
  };
  window.citationClicks?.abort();
  const clicks = new AbortController();
  window.citationClicks = clicks;
  document.addEventListener("click", report, { signal: clicks.signal });
  return () => clicks.abort();
}
