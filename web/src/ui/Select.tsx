interface SelectProps<T> {
  label: string;
  title?: string;
  options: { value: T; label: string }[];
  value: T;
  onChange: (value: T) => void;
}

/** A drop-down list. After a choice with the mouse it lets go of the focus, so that shortcuts work again. */
export function Select<T>({ label, title = label, options, value, onChange }: SelectProps<T>) {
  return (
    <select
      aria-label={label}
      title={title}
      disabled={options.length < 2}
      value={options.findIndex((option) => option.value === value)}
      onChange={({ currentTarget }) => {
        const chosen = options[currentTarget.selectedIndex];
        if (chosen) onChange(chosen.value);
        if (currentTarget.matches(":hover")) currentTarget.blur();
      }}
    >
      {options.map((option, index) => (
        <option key={index} value={index}>
          {option.label}
        </option>
      ))}
    </select>
  );
}
