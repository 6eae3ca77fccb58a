interface Props<T> {
  label: string;
  value: T;
  options: [T, string][];
  onChange: (value: T) => void;
}

/** A row of buttons, of which one is pressed. */
export function Tabs<T extends string>({ label, value, options, onChange }: Props<T>) {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}
