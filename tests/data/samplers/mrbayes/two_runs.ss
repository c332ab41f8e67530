[LEGEND: The file contains statistics on the Steppingstone Sampling.]
[ID: 1524644731]
[   Step                --  Index of the step ]
[   Power               --  At each step we sample from the distribution with density (Likelihood^Power)*Prior ]
[   runX                --  Contribution to the marginal log likelihood of run X, i.e. marginal log likelihood for run X is the sum across all steps in column runX.   ]
[   aSplitX             --  Average standard deviation of split frequencies of tree X. -2.0 is printed if no diagnostics was requested. -1.0 is printed if there were no splits with frequency above minimum.]
Step	Power	run1	run2	aSplit0
  1	0.7684	-41.738013	-41.830920	0.062027
  2	0.5724	-35.686476	-35.887172	0.049622
  3	0.4100	-29.889578	-29.855244	0.012405
  4	0.2789	-24.255933	-24.417444	0.074432
  5	0.1768	-19.153026	-19.275029	0.099243
  6	0.1012	-14.737644	-14.770136	0.037216
  7	0.0493	-10.492164	-10.855086	0.074432
  8	0.0179	-7.335359	-7.136012	0.062027
  9	0.0032	-4.545594	-4.568354	0.049622
 10	0.0000	-0.968848	-1.122528	0.037216
