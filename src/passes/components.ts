/** Strongly connected components, by Tarjan's algorithm with an explicit stack. Linear in the size of the graph. */

const UNSEEN = 0;
const FINISHED = 0x7fffffff;

/** `edges[n]` lists the nodes that n leads to. A component comes after every other that it leads to. */
export function stronglyConnectedComponents(edges: readonly (readonly number[])[]): number[][] {
  const components: number[][] = [];
  const visitNumber = new Int32Array(edges.length);
  const lowest = new Int32Array(edges.length);
  const edgesFollowed = new Int32Array(edges.length);
  const unfinished: number[] = [];
  const path: number[] = [];
  let visits = 0;
  const enter = (node: number): void => {
    visitNumber[node] = lowest[node] = ++visits;
    unfinished.push(node);
    path.push(node);
  };

  for (let root = 0; root < edges.length; root++) {
    if (visitNumber[root] === UNSEEN) enter(root);
    while (path.length > 0) {
      const node = path[path.length - 1];
      if (edgesFollowed[node] < edges[node].length) {
        const next = edges[node][edgesFollowed[node]];
        if (visitNumber[next] === UNSEEN) {
          enter(next);
        } else {
          lowest[node] = Math.min(lowest[node], lowest[next]);
          edgesFollowed[node]++;
        }
        continue;
      }
      path.pop();
      if (lowest[node] !== visitNumber[node]) continue;
      const component = unfinished.splice(unfinished.lastIndexOf(node));
      for (const member of component) lowest[member] = FINISHED;
      components.push(component);
    }
  }
  return components;
}
