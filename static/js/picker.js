// A short list of choices for the keyboard: type to narrow it, and Enter takes the marked one.

export class Picker {
  #choices = [];
  #shown = [];
  #marked = 0;

  constructor(element) {
    Object.assign(this, { element, field: element.querySelector("input"), list: element.querySelector("ul") });
    this.field.addEventListener("input", () => this.#narrow());
    this.field.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: +1 }[event.key];
      if (by) this.#mark((this.#marked + by + this.#shown.length) % this.#shown.length);
      if (event.key === "Enter") this.#take(this.#marked);
      if (by || event.key === "Enter") event.preventDefault();
    });
    element.addEventListener("click", ({ target }) => {
      if (target.matches("li")) this.#take([...this.list.children].indexOf(target));
      if (target === element) element.close();
    });
  }

  // Each choice is a label, and what to do.
  open(title, choices) {
    if (!choices.length) return;
    this.#choices = choices;
    this.element.ariaLabel = this.field.ariaLabel = this.field.placeholder = this.list.ariaLabel = title;
    this.field.value = "";
    this.element.showModal();
    this.#narrow();
  }

  #narrow() {
    const typed = this.field.value.toLowerCase().trim();
    const starts = ([label]) => label.toLowerCase().startsWith(typed);
    const matching = this.#choices.filter(([label]) => typed.split(" ").every((word) => label.toLowerCase().includes(word)));
    this.#shown = matching.sort((a, b) => starts(b) - starts(a));
    const option = ([label], place) => Object.assign(document.createElement("li"), { id: `choice-${place}`, role: "option", textContent: label });
    this.list.replaceChildren(...this.#shown.map(option));
    this.#mark(0);
  }

  #mark(place) {
    this.#marked = place;
    for (const [each, option] of [...this.list.children].entries()) option.ariaSelected = each === place;
    this.field.setAttribute("aria-activedescendant", this.list.children[place]?.id ?? "");
    this.list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  #take(place) {
    if (!this.#shown[place]) return;
    this.element.close();
    this.#shown[place][1]();
  }
}
