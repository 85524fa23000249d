import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { Dialog, useOverlay } from '../ui/dialog.js';
import { Facts } from '../ui/layout.js';
import { hrefOf } from './route.js';
import { SCREENS } from './screens.js';

const focus = (selector: string) => (): void => document.querySelector<HTMLElement>(selector)?.focus();

/** It would go on to press whatever the first press had opened. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || !event.repeat || event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  event.stopPropagation();
}

export function useShortcuts({ showHelp, nextTheme }: { showHelp: () => void; nextTheme: () => void }): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (document.querySelector('dialog[open]')) return;
    if (event.target instanceof HTMLElement && event.target.matches('input, textarea, select')) {
      if (event.key === 'Escape') focus('main')();
      return;
    }
    const screen = SCREENS[(event.key === '0' ? 10 : Number(event.key)) - 1];
    const actions: Record<string, (() => void) | undefined> = {
      '?': showHelp,
      t: nextTheme,
      '/': focus('main [role=search] input'),
      j: focus('main [role=grid]'),
    };
    const action = screen ? () => location.assign(hrefOf(screen.path)) : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener);
    addEventListener('keydown', ignoreHeldEnter, true);
    return () => {
      removeEventListener('keydown', listener);
      removeEventListener('keydown', ignoreHeldEnter, true);
    };
  }, []);
}

export function ShortcutHelp(): ReactNode {
  const show = useOverlay();
  return (
    <Dialog title="Keyboard" onClose={() => show(undefined)}>
      <Facts
        of={{
          'Go to a screen': (
            <>
              <kbd>1</kbd> to <kbd>9</kbd>, and <kbd>0</kbd>
            </>
          ),
          Filter: <kbd>/</kbd>,
          'Go to the list': <kbd>j</kbd>,
          'Move in it': (
            <>
              <kbd>j</kbd> <kbd>k</kbd> <kbd>↓</kbd> <kbd>↑</kbd> <kbd>PgDn</kbd> <kbd>PgUp</kbd> <kbd>Home</kbd>{' '}
              <kbd>End</kbd>
            </>
          ),
          'Open a row': <kbd>Enter</kbd>,
          'Close, or leave a field': <kbd>Esc</kbd>,
          'Change the theme': <kbd>t</kbd>,
          'Show this': <kbd>?</kbd>,
        }}
      />
    </Dialog>
  );
}
