import { CircleCheck } from "lucide-react";
import { create } from "zustand";

const useToast = create(() => ({ text: "" }));
let timer: number | undefined;

/** Says for a moment that something worked. What failed is shown where it was asked for, and stays. */
export function toast(text: string) {
  useToast.setState({ text });
  clearTimeout(timer);
  timer = setTimeout(() => useToast.setState({ text: "" }), 3000);
}

export function Toasts() {
  const { text } = useToast();
  return (
    <div role="status">
      {text && (
        <div className="toast">
          <CircleCheck />
          <span className="clip">{text}</span>
        </div>
      )}
    </div>
  );
}
