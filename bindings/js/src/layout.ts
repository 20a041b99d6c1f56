/** A scalar's, an enum's or a struct's name in C; "text" for a string; or an array or a pointer. */
export type Kind = string | { array: Kind; count: number } | { pointer: Kind };

/** A struct in the module's memory. A pointer to an array also has the offset of its count, and its items in one. */
export interface Layout {
    size: number;
    isDef: boolean;
    fields: Record<string, [offset: number, kind: Kind, countOffset?: number, itemsInOne?: number]>;
}
