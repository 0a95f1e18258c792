package onnx

import (
	"encoding/binary"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// Multiplier multiplies matrices with the runtime's vectorized kernels. It is safe for concurrent use.
type Multiplier struct{ session }

// NewMultiplier makes a Multiplier.
func NewMultiplier() (*Multiplier, error) {
	var m Multiplier
	return &m, withOptions(func(options *ort.SessionOptions) (err error) {
		m.graph, err = ort.NewDynamicAdvancedSessionWithONNXData(productModel(), []string{"a", "b"}, []string{"c"}, options)
		return err
	})
}

// Multiply sets c = a·b, where a has inner columns and b has inner rows. All are stored row by row.
func (m *Multiplier) Multiply(c, a, b []float32, inner int) (err error) {
	rows, columns := len(a)/inner, len(b)/inner
	var list tensors
	defer list.destroy(&err)
	if err := addTensor(&list, a, rows, inner); err != nil {
		return err
	}
	if err := addTensor(&list, b, inner, columns); err != nil {
		return err
	}
	if err := addTensor(&list, c, rows, columns); err != nil {
		return err
	}
	return m.run(list[:2], list[2:])
}

// productModel writes the graph c = MatMul(a, b) as a protocol buffer. The field numbers are those
// of onnx.proto.
func productModel() []byte {
	number := func(field, value byte) []byte { return []byte{field << 3, value} }
	message := func(field byte, parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append(binary.AppendUvarint([]byte{field<<3 | 2}, uint64(len(body))), body...)
	}
	text := func(field byte, s string) []byte { return message(field, []byte(s)) }
	floats := func(field byte, name string) []byte {
		return message(field, text(1, name), message(2, message(1, number(1, 1))))
	}
	const irVersion, opset = 7, 13
	node := message(1, text(1, "a"), text(1, "b"), text(2, "c"), text(4, "MatMul"))
	graph := message(7, node, text(2, "product"), floats(11, "a"), floats(11, "b"), floats(12, "c"))
	return slices.Concat(number(1, irVersion), graph, message(8, number(2, opset)))
}
