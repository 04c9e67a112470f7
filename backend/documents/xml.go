package documents

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooDeep = fmt.Errorf("its contents are nested more than %d deep", maxDepth)

// node is an XML element. Names are taken without their namespace, which differs
// between the strict and the usual form of Office files. A nil node is an empty one.
type node struct {
	name       string
	attributes []xml.Attr
	children   []*node
	text       []byte
}

// parseXML returns the root element. If take is set, each element of the
// given name goes to it and is left out of the tree, which so stays small.
func parseXML(input io.Reader, name string, take func(*node) error) (*node, error) {
	decoder := xml.NewDecoder(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, nil // BOMOverride has decoded it.
		}
		return charset.NewReaderLabel(label, input)
	}
	var open []*node
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, damaged(err)
		}
		last := len(open) - 1
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) == maxDepth {
				return nil, errTooDeep
			}
			open = append(open, &node{name: token.Name.Local, attributes: token.Attr})
		case xml.CharData:
			if last >= 0 {
				open[last].text = append(open[last].text, token...)
			}
		case xml.EndElement:
			if last < 0 || open[last].name != token.Name.Local {
				return nil, damaged(fmt.Errorf("the element %s ends where it is not open", token.Name.Local))
			}
			if last == 0 {
				return open[0], nil
			}
			if open[last].name != name {
				open[last-1].adopt(open[last])
			} else if err := take(open[last]); err != nil {
				return nil, err
			}
			open = open[:last]
		}
	}
}

// adopt adds a child. Of content that is given in several forms, it keeps the first.
func (n *node) adopt(child *node) {
	if child.name == "AlternateContent" && len(child.children) > 0 {
		n.children = append(n.children, child.children[0].children...)
	} else {
		n.children = append(n.children, child)
	}
}

// child follows a path of names, each time to the first child that has the name.
func (n *node) child(path ...string) *node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, child := range n.children {
		if child.name == path[0] {
			return child.child(path[1:]...)
		}
	}
	return nil
}

func (n *node) elements() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// all gives the elements of a name at any depth, but not those within one of them.
func (n *node) all(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(name, yield) }
}

func (n *node) visit(name string, yield func(*node) bool) bool {
	for _, child := range n.elements() {
		if child.name == name && !yield(child) || child.name != name && !child.visit(name, yield) {
			return false
		}
	}
	return true
}

// find returns the first element of a name at any depth.
func (n *node) find(name string) *node {
	for found := range n.all(name) {
		return found
	}
	return nil
}

func (n *node) attribute(name string) string {
	if n == nil {
		return ""
	}
	for _, attribute := range n.attributes {
		if attribute.Name.Local == name && attribute.Name.Space != "xmlns" {
			return attribute.Value
		}
	}
	return ""
}

// reference returns the relationship that an element names, as in r:id.
func (n *node) reference() string {
	if n == nil {
		return ""
	}
	for _, attribute := range n.attributes {
		if attribute.Name.Local == "id" && attribute.Name.Space != "" {
			return attribute.Value
		}
	}
	return ""
}

// value returns the val attribute of the element at a path.
func (n *node) value(path ...string) string { return n.child(path...).attribute("val") }

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return string(n.text)
}

// integer reads a whole number, which is otherwise if text is none.
func integer(text string, otherwise int) int {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return otherwise
	}
	return int(number)
}

func isTrue(text string) bool { return text == "1" || text == "true" }
