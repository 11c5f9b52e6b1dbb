summary: Descriptors of batches of sequences.

enums:
  RNNBaseLayout: {prefix: miopenRNNData}

classes:
  SeqTensorDescriptor:
    summary: A batch of sequences of vectors, each sequence with its own length.
    methods:
      miopenSetRNNDataSeqTensorDescriptor:
        summary: Describe the input or output of an RNN.
        name: set_rnn_data_seq_tensor
        effect: set
        parameters:
          maxSequenceLen: {min: 1}
          vectorSize: {min: 1}
          sequenceLenArray: {name: sequence_lens, length: batchSize, min: 1, max: maxSequenceLen}
          paddingMarker: {value: null}
        require:
          A batch has at least one sequence: len(sequenceLenArray) > 0
          The layout must be known: layout != miopenRNNDataUnknownLayout
      miopenGetRNNDataSeqTensorDescriptor:
        summary: What `set_rnn_data_seq_tensor` was given.
        name: get_rnn_data_seq_tensor
        result: RNNDataSeqTensor
        out: [dataType, layout, maxSequenceLen, batchSize, vectorSize]
        parameters:
          sequenceLenArray:
            name: sequence_lens
            out: true
            length: batchSize
            capacity: sequenceLenArrayLimit
            probe: true
          paddingMarker: {value: null}
