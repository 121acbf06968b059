// The content security policy allows no style attribute. So markup says data-tint, data-lead or data-span, and each
// value that turns up gets a rule here. The markup is left as the server drew it, since scripts compare drawings.

{
  const KINDS = { tint: [/^#[0-9a-f]{3,6}$/i, ""], lead: [/^[\d.]+$/, "%"], span: [/^[\d.]+$/, "%"] };
  const sheet = new CSSStyleSheet();
  const known = new Set();
  document.adoptedStyleSheets.push(sheet);

  new MutationObserver(() => {
    for (const { dataset } of document.querySelectorAll("[data-tint], [data-lead], [data-span]")) {
      for (const [name, [shape, unit]] of Object.entries(KINDS)) {
        const selector = `[data-${name}="${dataset[name]}"]`;
        if (known.has(selector) || !shape.test(dataset[name])) continue;
        known.add(selector);
        sheet.insertRule(`${selector} { --${name}: ${dataset[name]}${unit} !important; }`);
      }
    }
  }).observe(document, { childList: true, subtree: true });
}
