import { createRoot } from 'react-dom/client';
import { App } from './shell/app.js';
import './styles/theme.css';
import './styles/frame.css';
import './styles/controls.css';
import './styles/content.css';
import './styles/table.css';
import './styles/dialog.css';
import './styles/charts.css';

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
