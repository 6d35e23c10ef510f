// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for each flame graph of the document. Names are only ever handled as text.
(() => {
	'use strict';

	const SVG = 'http://www.w3.org/2000/svg', HTML = 'http://www.w3.org/1999/xhtml';
	// In pixels: the narrowest box that is drawn, and that has a label.
	const MIN_SHOWN = 0.2, MIN_LABELLED = 20;

	function add(parent, namespace, tag, attributes = {}) {
		const element = parent.appendChild(document.createElementNS(namespace, tag));

		for (const [name, value] of Object.entries(attributes))
			element.setAttribute(name, value);
		return element;
	}

	function readBox(element) {
		const [start, value] = element.getAttribute('data-span').split(' ').map(Number);
		const [name, amount] = element.firstChild.textContent.split('\n');

		return { element, start, value, name, amount, y: Number(element.getAttribute('y')) };
	}

	function place(box, focus, pixels) {
		const { element } = box, caller = box.y >= focus.y;
		const overlaps = box.start < focus.start + focus.value && focus.start < box.start + box.value;
		const width = caller ? 1 : box.value / focus.value;

		if (box !== focus && (!overlaps || width * pixels < MIN_SHOWN)) {
			if (!element.hasAttribute('display'))
				element.setAttribute('display', 'none');
			return;
		}
		element.removeAttribute('display');
		element.setAttribute('x', `${caller ? 0 : 100 * (box.start - focus.start) / focus.value}%`);
		element.setAttribute('width', `${100 * width}%`);
		element.classList.toggle('caller', box.y > focus.y);
		element.querySelector('text')?.remove();
		if (width * pixels >= MIN_LABELLED)
			add(element, SVG, 'text', { x: 3, y: 12 }).textContent = box.name;
	}

	// As plain text too, because "operator[]" and "c++" are more often names than patterns.
	function matcher(query) {
		const text = query.toLowerCase();
		let pattern = null;

		try {
			pattern = new RegExp(query, 'i');
		} catch {
			// It is not one.
		}
		return name => name.toLowerCase().includes(text) || Boolean(pattern?.test(name));
	}

	// A sample counts once, however many of its frames are among the boxes.
	function covered(boxes) {
		let sum = 0, end = 0;

		for (const box of boxes.sort((a, b) => a.start - b.start || b.value - a.value)) {
			if (box.start >= end) {
				sum += box.value;
				end = box.start + box.value;
			}
		}
		return sum;
	}

	function activate(graph) {
		const area = graph.querySelector('.boxes'), details = graph.querySelector('.details');
		const boxes = Array.from(area.children, readBox), root = boxes[0];
		const byElement = new Map(boxes.map(box => [box.element, box]));
		const boxAt = event => byElement.get(event.target.closest('[data-span]'));
		const frame = add(graph, SVG, 'foreignObject', { x: '1%', y: 6, width: '98%', height: 30 });
		const controls = add(frame, HTML, 'div', { class: 'controls' });
		const matched = add(controls, HTML, 'output');
		const input = add(controls, HTML, 'input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search' });
		const reset = add(controls, HTML, 'button', { type: 'button' });
		let focus = root;

		function zoom(box) {
			const pixels = graph.getBoundingClientRect().width || innerWidth;

			focus = box;
			reset.disabled = focus === root;
			boxes.forEach(each => place(each, focus, pixels));
		}

		function search() {
			const matches = matcher(input.value);
			const found = boxes.filter(box => box.element.classList.toggle('match',
				input.value !== '' && box !== root && matches(box.name)));

			matched.textContent = input.value &&
				`${(100 * covered(found) / (root.value || 1)).toFixed(2)}% match`;
		}

		reset.textContent = 'Reset zoom';
		reset.addEventListener('click', () => zoom(root));
		input.addEventListener('input', search);
		area.addEventListener('click', event => zoom(boxAt(event) ?? focus));
		area.addEventListener('mouseover', event => {
			const box = boxAt(event);

			details.textContent = box ? `${box.amount}: ${box.name}` : '';
		});
		area.addEventListener('mouseleave', () => details.textContent = '');
		addEventListener('resize', () => zoom(focus));
		addEventListener('keydown', event => {
			if (event.key === 'Escape') {
				input.value = '';
				search();
				zoom(root);
			}
		});
		zoom(root);
	}

	addEventListener('DOMContentLoaded', () => document.querySelectorAll('svg.flame').forEach(activate));
})();
