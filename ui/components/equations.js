/**
 * Shows the equations of the page. Streamlit removes MathML, so `prose` sends it, escaped, in an attribute.
 * @returns {() => void} what Streamlit calls when the component goes
 */
export default function () {
  const unpack = () => {
    for (const place of document.querySelectorAll(".prose span[data-mathml]:empty")) {
      place.innerHTML = place.dataset.mathml;
    }
  };
  const observer = new MutationObserver(unpack);
  observer.observe(document.body, { childList: true, subtree: true });
  unpack();
  return () => observer.disconnect();
}
