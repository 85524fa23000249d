import { createRoot } from 'react-dom/client';
import './styles/theme.css';

const root = document.getElementById('root');
if (root) createRoot(root).render(<a href="graphql">GraphiQL</a>);
