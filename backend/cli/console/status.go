package console

// The cursor's moves. Index goes down a line and keeps the column, and scrolls at the bottom of the screen.
const (
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	index         = "\x1bD"
	reverseIndex  = "\x1bM"
	eraseBelow    = "\x1b[J"
)

// ShowStatus draws a short, passing line under what has been printed, and leaves the cursor where it was.
// Call HideStatus before printing more. Where there is no colour, as in a pipe, it does nothing.
func (c *Console) ShowStatus(text string) {
	if !c.Err.colour {
		return
	}
	begin := saveCursor
	if c.Out.terminal && c.Out.midLine {
		// The screen scrolls first, since a saved position does not move with it.
		begin = index + reverseIndex + saveCursor + index + "\r"
	}
	c.Err.draw(begin + eraseBelow + styled(Dim, Clean(text)) + restoreCursor)
	c.Err.hasStatus = true
}

// HideStatus removes the line of ShowStatus, if there is one.
func (c *Console) HideStatus() {
	if c.Err.hasStatus {
		c.Err.draw(eraseBelow)
		c.Err.hasStatus = false
	}
}

// draw writes what leaves the cursor in its place.
func (p *Printer) draw(codes string) {
	midLine := p.midLine
	p.write(codes)
	p.midLine = midLine
}
