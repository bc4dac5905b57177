// Shows the frame of a figure that its sliders point to. The frames come from the solvers.
"use strict";

for (const data of document.querySelectorAll("figure script.frames")) {
  const figure = data.closest("figure");
  const { values, marks, frames } = JSON.parse(data.textContent);
  const sliders = [...figure.querySelectorAll("input[type=range]")];

  const show = () => {
    let position = 0;
    sliders.forEach((slider, k) => {
      const value = values[k][slider.valueAsNumber];
      position = position * values[k].length + slider.valueAsNumber;
      slider.setAttribute("aria-valuetext", value);
      slider.nextElementSibling.textContent = value;
    });
    const frame = frames[position];
    figure.querySelectorAll(".panel").forEach((panel, k) => {
      const shown = frame.panels[k];
      panel.querySelector(".title").textContent = shown.title;
      panel.querySelector(".marks").innerHTML = shown.marks.map((mark) => marks[mark]).join("");
    });
    figure.querySelector(".readout").textContent = frame.readout;
  };

  figure.addEventListener("input", show);
  // A browser may put the sliders back where they were when the reader returns to the page.
  window.addEventListener("pageshow", show);
}
