package classify

// P holds the training constants.
var P = struct {
	Struct, Written, Damp, Word, Edge, Near, Echo, EchoWord                              float64
	Init, Eps, Folds, Epochs, SmallEpochs, Hidden, Sparse, Dense, Output, Dropout, Vocab float64
	Hidden2, Epochs2, Sparse2, Dense2, Output2                                           float64
	Shift, ColdClassifier, ColdSim                                                       float64
}{
	Struct: 0.5, Written: 1.9, Damp: 0.25, Word: 1, Edge: 0.5, Near: 0.3, Echo: 1.2, EchoWord: 0.7,
	Init: 0.1, Eps: 1, Folds: 4, Epochs: 3, SmallEpochs: 5, Hidden: 24, Sparse: 0.25, Dense: 1, Output: 0.3, Dropout: 0.2, Vocab: 250_000,
	Hidden2: 32, Epochs2: 3, Sparse2: 0.05, Dense2: 0.5, Output2: 0.3,
	Shift: 0.15, ColdClassifier: 0.4, ColdSim: 5,
}
