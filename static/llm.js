// Choosing a service fills in its usual address, and shows what there is to know about it.
const preset = document.getElementById("llm-preset");
const address = document.getElementById("llm-url");
const hint = document.getElementById("llm-hint");

if (preset instanceof HTMLSelectElement && address instanceof HTMLInputElement && hint) {
  const explain = () => (hint.textContent = preset.selectedOptions[0]?.dataset.hint ?? "");
  preset.addEventListener("change", () => {
    address.value = preset.selectedOptions[0]?.dataset.url ?? address.value;
    explain();
  });
  explain();
}

export {};
