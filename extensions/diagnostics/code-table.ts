/** The manual's text for each code. It is never a message, so it may name commands and flags. */
export type CodeTable = Record<string, readonly [meaning: string, remedy: string]>;

/** Tables under the manual's headings. */
export type CodeGroups = Record<string, CodeTable>;

/** The codes in a set of tables. @internal */
export type CodeOf<Groups extends CodeGroups> = { [Title in keyof Groups]: keyof Groups[Title] }[keyof Groups];
