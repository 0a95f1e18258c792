// Switches off the options that do not go with the rows chosen.
const form = document.getElementById("download");

if (form instanceof HTMLFormElement) {
  const update = () => {
    const scope = String(new FormData(form).get("scope"));
    const labelled = scope === "agreed" || scope === "all";
    for (const [selector, allowed] of Object.entries({ ".of-labels input": labelled, "option.of-items, .of-items input": labelled || scope === "items" })) {
      for (const control of form.querySelectorAll(selector)) control.toggleAttribute("disabled", !allowed);
    }
    const format = /** @type {HTMLSelectElement} */ (form.elements.namedItem("format"));
    if (format.selectedOptions[0]?.disabled) format.selectedIndex = 0;
  };
  form.addEventListener("change", update);
  addEventListener("pageshow", update);
}

export {};
