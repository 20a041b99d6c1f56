/** Children that are strings become text, so a name from a file is never taken for markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]> = {}, ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
    return document.getElementById(id) as Type;
}

export function all<Type extends HTMLElement = HTMLElement>(selector: string): Type[] {
    return [...document.querySelectorAll<Type>(selector)];
}

export function fillSelect(select: HTMLSelectElement, options: [value: string, label: string][], value: string): HTMLSelectElement {
    select.replaceChildren(...options.map(([own, label]) => make("option", { value: own }, label)));
    select.value = value;
    return select;
}

export function download(name: string, content: BlobPart): void {
    const href = URL.createObjectURL(new Blob([content]));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function words(name: string): string {
    return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replaceAll("_", " ");
}
