export function Meter({ value, of, tone }: { value: number; of: number; tone: string }) {
  return (
    <span className="meter" data-tone={tone} aria-hidden>
      <span style={{ width: `${of > 0 ? (100 * value) / of : 0}%` }} />
    </span>
  );
}
