// The dialogs and Popover are left out: importing them by path keeps Radix out of the first bundle.
export { Badge } from "./Badge";
export { Boundary } from "./Boundary";
export { Button, IconButton } from "./Button";
export { Callout } from "./Callout";
export { Checkbox } from "./Checkbox";
export { type ChoiceProps, RadioList, Segmented } from "./Choice";
export { CodeBlock, formatJson } from "./CodeBlock";
export { cx } from "./cx";
export { Disclosure } from "./Disclosure";
export { Empty } from "./Empty";
export { CodeArea, type ControlProps, Field, Input, Select, TextInput } from "./Field";
export { GrowingTextarea } from "./GrowingTextarea";
export { moveFocus } from "./moveFocus";
export { Section } from "./Section";
export { SidebarRow } from "./SidebarRow";
export { Spinner } from "./Spinner";
export { Switch } from "./Switch";
export { useAction } from "./useAction";
