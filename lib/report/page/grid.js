// A table that draws only the rows in view. A column has a title, a width and text(item), and may have key(item)
// to sort by, classes and a hint.

const ROW_HEIGHT = 26;

class Grid {
  // onChoose(item) and onSort() report what the user does. onOpen(item) is for a click or Enter.
  constructor(root, { onChoose, onSort, onOpen }) {
    Object.assign(this, { root, onChoose, onSort, onOpen, items: [], columns: [] });
    this.head = Object.assign(element("div", "row head"), { role: "row" });
    this.body = element("div");
    this.empty = element("p", "empty");
    root.style.setProperty("--row", `${ROW_HEIGHT}px`);
    root.append(this.head, this.body, this.empty);
    root.addEventListener("scroll", () => this.draw());
    root.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => this.draw()).observe(root);
  }

  // `sorted` is one of the columns, or undefined to keep the order of the items.
  setColumns(columns, sorted, descends = true) {
    Object.assign(this, { columns, sorted, descends });
    this.root.style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    this.head.replaceChildren(...columns.map((column) => {
      const cell = element("div", column.isNumber ? "number" : "", column.key ? "" : column.title);
      if (column.key) cell.appendChild(element("button", "", column.title)).onclick = () => this.sortBy(column);
      return Object.assign(cell, { role: "columnheader", title: column.hint ?? "" });
    }));
  }

  sortBy(column) {
    this.descends = this.sorted === column ? !this.descends : !!column.isNumber;
    this.sorted = column;
    this.setItems(this.items, this.empty.textContent);
    this.onSort?.();
  }

  setItems(items, emptyText) {
    const sign = this.descends ? -1 : 1;
    this.items = !this.sorted ? items : items.map((item) => [this.sorted.key(item), item])
      .sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0)).map(([, item]) => item);
    this.columns.forEach((column, index) => {
      this.head.children[index].ariaSort = column !== this.sorted ? null : this.descends ? "descending" : "ascending";
    });
    Object.assign(this.empty, { textContent: emptyText, hidden: items.length > 0 });
    this.root.scrollTop = 0;
    this.draw();
  }

  // Marks an item, and scrolls to it.
  select(item) {
    this.chosen = item;
    const top = Math.max(0, this.items.indexOf(item)) * ROW_HEIGHT;
    this.root.scrollTop = Math.max(Math.min(this.root.scrollTop, top), top + 2 * ROW_HEIGHT - this.root.clientHeight);
    this.draw();
  }

  choose(item) {
    this.select(item);
    this.onChoose?.(item);
  }

  onKey(event) {
    if (event.target !== this.root && event.key === "Enter") return;
    if (event.key === "Enter" && this.items.includes(this.chosen)) this.onOpen?.(this.chosen);
    const page = Math.max(1, Math.floor(this.root.clientHeight / ROW_HEIGHT) - 2);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (!step || !this.items.length) return;
    event.preventDefault();
    // A selection that was scrolled out of view gives way to the first row in view.
    const first = Math.ceil(this.root.scrollTop / ROW_HEIGHT);
    const index = this.items.indexOf(this.chosen);
    const from = index >= first - 1 && index <= first + page + 1 ? index : first - 1;
    this.choose(this.items[Math.max(0, Math.min(from + step, this.items.length - 1))]);
  }

  drawRow(item) {
    const row = element("div", `row ${item.status ?? ""} ${item === this.chosen ? "chosen" : ""}`);
    row.role = "row";
    row.onclick = () => {
      this.choose(item);
      this.onOpen?.(item);
    };
    for (const column of this.columns) {
      const text = column.text(item);
      const cell = element("div", `${column.isNumber ? "number" : ""} ${column.classes ?? ""}`);
      cell.append(element("bdi", "", text));
      row.append(Object.assign(cell, { role: "cell", title: text }));
    }
    return row;
  }

  draw() {
    const first = Math.max(0, Math.floor(this.root.scrollTop / ROW_HEIGHT) - 5);
    const count = Math.ceil(this.root.clientHeight / ROW_HEIGHT) + 10;
    this.body.style.height = `${this.items.length * ROW_HEIGHT}px`;
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...this.items.slice(first, first + count).map((item) => this.drawRow(item)));
  }
}
