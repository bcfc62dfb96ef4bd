// A button under each figure shows it at full size, scrolling sideways in its own box.
for (const figure of document.querySelectorAll("figure.plot")) {
  const frame = figure.firstElementChild;
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: "Enlarge",
  });
  button.addEventListener("click", () => {
    const enlarged = figure.classList.toggle("enlarged");
    button.textContent = enlarged ? "Fit to the page" : "Enlarge";
    if (enlarged) frame.tabIndex = 0; // So that the arrow keys can scroll it.
    else frame.removeAttribute("tabindex");
  });
  figure.querySelector("figcaption").prepend(button);
}
