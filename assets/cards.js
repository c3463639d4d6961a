// The browser's half of OnceFilled in components/cards.py.
window.renalmap.OnceFilled = ({ filled, children }) => (filled ? children : null);
