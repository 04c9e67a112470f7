package instructions_test

import (
	"testing"

	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestMain(m *testing.M) { hosttest.Main(m) }
