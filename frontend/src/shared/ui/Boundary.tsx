import { Component, type ReactNode } from "react";
import { errorText } from "../errors";

interface BoundaryProps {
  fallback: (problem: string) => ReactNode;
  children: ReactNode;
}

/** Shows `fallback` in place of children that throw, so that the rest of the window lives on. */
export class Boundary extends Component<BoundaryProps, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { problem: errorText(error) };
  }

  override render() {
    return this.state.problem === undefined ? this.props.children : this.props.fallback(this.state.problem);
  }
}
