import { type ReactNode, useEffect, useState } from 'react';
import { commitTyping, useRoute } from './route.js';

/** The dialog that the frame shows. It belongs to the address at which it was opened, so Back closes it. */
export function useOverlayState(): [shown: ReactNode, show: (dialog: ReactNode) => void] {
  const route = useRoute();
  const [overlay, setOverlay] = useState<{ dialog: ReactNode; hash: string }>();
  useEffect(() => setOverlay((open) => (open?.hash === location.hash ? open : undefined)), [route]);
  const show = (dialog: ReactNode): void => {
    commitTyping();
    setOverlay({ dialog, hash: location.hash });
  };
  return [overlay?.hash === location.hash && overlay.dialog, show];
}
