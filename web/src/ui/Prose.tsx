import "./prose.css";

/** A sentence from the program, with what is between backticks set as code. */
export function Prose({ text }: { text: string }) {
  return (
    <span class="prose">
      {text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </span>
  );
}
