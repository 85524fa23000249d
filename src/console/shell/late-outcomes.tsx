import { createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';

const TellContext = createContext<(outcome: ReactNode) => void>(() => undefined);

/** For a dialog that has sent a change. What it gives the function is shown on the page, if the dialog has closed. */
export function useLateOutcome(): (outcome: ReactNode) => void {
  const tell = use(TellContext);
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);
  return (outcome) => {
    if (!isOpen.current) tell(outcome);
  };
}

/** Each outcome stays above whichever screen is shown, until it is dismissed. */
export function LateOutcomes({ children }: { children: ReactNode }): ReactNode {
  const serial = useRef(0);
  const [told, setTold] = useState<{ key: number; outcome: ReactNode }[]>([]);
  const tell = (outcome: ReactNode): void => {
    const key = serial.current++;
    setTold((earlier) => [...earlier, { key, outcome }]);
  };
  return (
    <TellContext value={tell}>
      {told.map(({ key, outcome }) => (
        <div key={key} className="late">
          {outcome}
          <button onClick={() => setTold(told.filter((other) => other.key !== key))}>Dismiss</button>
        </div>
      ))}
      {children}
    </TellContext>
  );
}
