summary: Descriptors of batches of sequences.

enums:
  RNNBaseLayout: {prefix: miopenRNNData}

classes:
  SeqTensorDescriptor:
    summary: A batch of sequences of vectors, each sequence with its own length.
    facts:
      settings: miopenGetRNNDataSeqTensorDescriptor(self)
      dtype: dtype(self.settings.data_type)
      layout: self.settings.layout
      max_sequence_len: self.settings.max_sequence_len
      sequence_lens: self.settings.sequence_lens
      batch_size: len(self.sequence_lens)
      vector_size: self.settings.vector_size
      shape: >-
        (sum(self.sequence_lens), self.vector_size)
        if self.layout == miopenRNNDataSeqMajorNotPadded
        else (self.max_sequence_len, self.batch_size, self.vector_size)
        if self.layout == miopenRNNDataSeqMajorPadded
        else (self.batch_size, self.max_sequence_len, self.vector_size)
      strides: packed(self.shape)
      nbytes: size_in_bytes(prod(self.shape), self.dtype)
    array:
      from_array:
        call: miopenSetRNNDataSeqTensorDescriptor
        require:
          Only a contiguous array of (steps, batch, vector) describes itself: >-
            len(array.shape) == 3 and array.contiguous
        arguments:
          dataType: element_type(array.dtype)
          layout: miopenRNNDataSeqMajorNotPadded
          maxSequenceLen: array.shape[0]
          vectorSize: array.shape[2]
          sequenceLenArray: array.shape[:1] * array.shape[1]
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
