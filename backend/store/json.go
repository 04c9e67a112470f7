package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// asJSON stores a value as JSON text, and scans into it if it is a pointer.
// A nil value and NULL stand for each other.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	if err != nil || string(text) == "null" {
		return nil, err
	}
	return string(text), nil
}

func (j asJSON) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(text), j.value)
	default:
		return fmt.Errorf("a JSON column holds a %T", column)
	}
}
