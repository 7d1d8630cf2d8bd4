/**
 * Reports the first key that is typed into the task. Streamlit itself sends a field only when it is left.
 * @param {{setTriggerValue: (name: string, value: unknown) => void}} component
 * @returns {() => void} what Streamlit calls when the component goes
 */
export default function ({ setTriggerValue }) {
  const listening = new AbortController();
  document.addEventListener("input", () => setTriggerValue("typed", true), { once: true, signal: listening.signal });
  return () => listening.abort();
}
