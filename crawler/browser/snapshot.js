// Gives a frame's markup as it now stands, with what markup leaves out: shadow trees, typed values and drawings.
([maxLength, isMain]) => {
  const roots = [], extra = [], texts = [document.body?.innerText ?? ""];
  const escaped = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const visit = (root, isApart) => {
    for (const element of root.querySelectorAll("*")) {
      const tag = element.localName;
      if (element.shadowRoot) {
        roots.push(element.shadowRoot);
        texts.push(...Array.from(element.shadowRoot.children, (child) => child.innerText ?? ""));
        visit(element.shadowRoot, true);
      }
      if ((tag === "textarea" || tag === "input") && element.value !== element.defaultValue) {
        texts.push(element.value);
        extra.push(`<pre>${escaped(element.value)}</pre>`);
      } else if (tag === "canvas" || (tag === "img" && element.src.startsWith("blob:"))) {
        extra.push(drawing(element));
      } else if (isApart && tag === "img") {
        extra.push(`<img src="${escaped(element.src)}">`);
      } else if (isApart && tag === "a" && typeof element.href === "string") {
        extra.push(`<a href="${escaped(element.href)}"></a>`);
      }
      if (element.scrollHeight > element.clientHeight + 100) element.scrollTop += element.scrollHeight;
    }
  };
  const drawing = (element) => {
    const width = element.naturalWidth ?? element.width, height = element.naturalHeight ?? element.height;
    try {
      const copy = Object.assign(document.createElement("canvas"), { width, height });
      copy.getContext("2d").drawImage(element, 0, 0);
      return `<img src="${copy.toDataURL()}">`;
    } catch {
      return ""; // it is empty
    }
  };
  visit(document, !isMain);
  scrollTo(0, document.documentElement.scrollHeight); // some pages load more at the bottom
  const markup = document.documentElement.getHTML({ shadowRoots: roots }) + extra.join("");
  return [markup.slice(0, maxLength), texts.join("\n").slice(0, maxLength)];
};
