/**
 * Reports the first key that is typed into the task. Streamlit itself sends a field only when it is left.
 * @param {{setTriggerValue: (name: string, value: unknown) => void}} component
 * @returns {() => void} what Streamlit calls when the component goes
 */
export default function ({ setTriggerValue }) {
  const listening = new AbortController();
  /** @param {Event} event */
  const report = ({ target }) => {
    if (!target.closest("[class*=st-key-task-]")) return; // the rerun would close a dialog that is being typed in
    listening.abort();
    setTriggerValue("typed", true);
  };
  document.addEventListener("input", report, { signal: listening.signal });
  return () => listening.abort();
}
