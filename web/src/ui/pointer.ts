/** A drag over text ends in a click too, but it was for copying that text. */
export const isCopying = () => Boolean(getSelection()?.toString());
